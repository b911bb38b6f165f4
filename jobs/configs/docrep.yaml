# The document-representation resolver at the paper's sizes, on CASIE. See docs/docrep.md.
model:
  kind: docrep
  encoder:  # That of `fast`. Only its tokenizer and static vectors are used.
    name: sentence-transformers/all-MiniLM-L6-v2
    revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  types: [Databreach, DiscoverVulnerability, PatchVulnerability, Phishing, Ransom]
  # CASIE's triggers are mostly phrases, and the paper's two words with listed tags would miss a quarter of them.
  longest_span: 4
  tags: null
  # These two save time on a CPU. CASIE has 0.02 triggers a word.
  spans_per_word: 0.06
  window: 256
  thresholds: {trigger: 0.3, link: -2}  # Chosen on dev.
licence: None, as CASIE states none. For experiments only
train:
  - {corpus: casie-subtypes}
dev: [casie-subtypes]
epochs: 3
batch_characters: 10000
learning_rate: 2.0e-3  # The paper's 1e-4 needs many more epochs.
