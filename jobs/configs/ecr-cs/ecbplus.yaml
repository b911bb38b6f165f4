# The paper's model at a small budget. ECB+ has no types or arguments, so `accurate` supplies them.
model:
  encoder:
    name: sentence-transformers/all-MiniLM-L6-v2
    revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
licence: CC BY-SA 4.0
train:
  - {corpus: ecbplus, teacher: accurate}
dev: [ecbplus]
epochs: 3
encoder_learning_rate: 2.0e-4
learning_rate: 1.0e-3
