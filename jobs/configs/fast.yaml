# The shipped `fast` model. docs/training.md explains each key.
model:
  encoder:
    name: sentence-transformers/all-MiniLM-L6-v2
    revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  core_layers: 2
  dropout: 0.3
  thresholds: {trigger: 0.4, link: 1.5, no_type: 1.0}
licence: CC BY-SA 4.0
train:
  - {corpus: ecbplus}
  - {corpus: ecbplus-tokenised, share: 0.4}
  - {corpus: ecbplus-whole, share: 0.4, teacher: accurate}
  - {corpus: gvc, share: 1.25, teacher: accurate}
  - {corpus: wikinews, share: 0.3, teacher: accurate}
  - {corpus: qanom, share: 0.14, teacher: accurate, dialect: [arguments]}
  - {corpus: model-labelled, share: 0.6, dialect: [triggers]}
  - {corpus: invented, share: 0.85, dialect: [triggers]}
  - {corpus: propbank, share: 0.06, dialect: [arguments]}
dev: [ecbplus, gvc, model-labelled, wikievents]
epochs: 7
batch_characters: 9000
encoder_learning_rate: 2.0e-4
piece_dropout: 0.08
loss_weights: {types: 1.0, arguments: 0.3, cheap_pairs: 2.0, pairs: 3.0}
checkpoint_steps: 600
