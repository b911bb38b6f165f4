# The shipped `fast` model.
model:
  encoder:
    name: sentence-transformers/all-MiniLM-L6-v2
    revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  core_layers: 3
licence: CC BY-SA 4.0
train:
  - {corpus: ecbplus}
  - {corpus: ecbplus-tokenised, share: 0.5}
  - {corpus: ecbplus-whole, share: 0.05}
  - {corpus: model-labelled, dialect: [triggers]}
  - {corpus: invented, dialect: [triggers]}
  - {corpus: gvc}
  - {corpus: propbank, share: 0.15, dialect: [arguments]}
  - {corpus: qanom, share: 0.08, dialect: [arguments]}
dev: [ecbplus, gvc, model-labelled, wikievents]
epochs: 8
encoder_learning_rate: 2.0e-4
piece_dropout: 0.02
