# The shipped `accurate` model. docs/training.md explains each key.
model:
  encoder:
    name: FacebookAI/roberta-base
    revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
  adapters: {rank: 32, frozen_layers: 3}
  window: 254
  core_layers: 2
  dropout: 0.2
  encoder_dropout: 0.0
  thresholds: {no_type: 2.0}
licence: CC BY-SA 4.0
train:
  - {corpus: ecbplus}
  - {corpus: ecbplus-tokenised, share: 0.5}
  - {corpus: ecbplus-whole, share: 0.04}
  - {corpus: gvc, share: 1.25}
  - {corpus: model-labelled, share: 0.6, dialect: [triggers]}
  - {corpus: invented, share: 0.8, dialect: [triggers]}
  - {corpus: propbank, share: 0.06, dialect: [arguments]}
  - {corpus: qanom, share: 0.04, dialect: [arguments]}
dev: [ecbplus, gvc, model-labelled, wikievents]
epochs: 5
batch_characters: 8000
encoder_learning_rate: 7.0e-4
piece_dropout: 0.05
loss_weights: {types: 1.0, arguments: 0.3, cheap_pairs: 2.0, pairs: 3.0}
checkpoint_steps: 400
