# Fine-tunes `fast` on your own labels, in ROOT/jsonl/. The invented articles keep it from forgetting the rest.
start_from: fast
licence: CC BY-SA 4.0
train:
  - {corpus: jsonl}
  - {corpus: invented, share: 0.1, dialect: [triggers]}
dev: [jsonl]
epochs: 5
encoder_learning_rate: 5.0e-5
learning_rate: 2.0e-4
