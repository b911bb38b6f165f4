# The paper's model at a small budget, on the first 80 of CASIE's 800 training articles.
model:
  encoder:
    name: sentence-transformers/all-MiniLM-L6-v2
    revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  window: 126
  types: [Databreach, DiscoverVulnerability, PatchVulnerability, Phishing, Ransom]
licence: None, as CASIE states none. For experiments only
train:
  - {corpus: casie-subtypes, first: 80}
dev: [casie-subtypes]
epochs: 3
batch_articles: 2
encoder_learning_rate: 2.0e-4
learning_rate: 1.0e-3
