# The gated resolver in the shape of `fast`, for the one epoch that fits the budget of docs/docrep.md.
model:
  encoder:
    name: sentence-transformers/all-MiniLM-L6-v2
    revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  core_layers: 2
  types: [Databreach, DiscoverVulnerability, PatchVulnerability, Phishing, Ransom]
licence: None, as CASIE states none. For experiments only
train:
  - {corpus: casie-subtypes}
dev: [casie-subtypes]
epochs: 1
encoder_learning_rate: 2.0e-4
loss_weights: {types: 1.0, arguments: 0.3, cheap_pairs: 2.0, pairs: 3.0}
