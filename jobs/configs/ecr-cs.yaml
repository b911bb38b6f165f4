# ECR-CS as published (Huan, Jiang, Zhang, Liu and Ding 2023, section 4.2). See docs/experiments.md.
model:
  encoder: {name: spanbert-base-cased}  # A folder.
  window: 510
  width: 500
  dropout: 0.5
  resolver: {views: [core, gated], features: false, shortlist: false}
licence: That of ACE 2005
train:
  - {corpus: ace2005}
dev: [ace2005]
epochs: 20
batch_articles: 8
encoder_learning_rate: 5.0e-5
learning_rate: 5.0e-4
