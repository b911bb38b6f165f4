# The document-representation resolver as published, on TAC KBP. A whole config, not an override. See docs/docrep.md.
model:
  kind: docrep
  encoder:  # Only its tokenizer is used.
    name: sentence-transformers/all-MiniLM-L6-v2
    revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  glove: {path: glove.6B.300d.txt}
  types: [
    business_declarebankruptcy, business_endorg, business_mergeorg, business_startorg,
    conflict_attack, conflict_demonstrate,
    contact_broadcast, contact_contact, contact_correspondence, contact_meet,
    justice_acquit, justice_appeal, justice_arrestjail, justice_chargeindict, justice_convict, justice_execute,
    justice_extradite, justice_fine, justice_pardon, justice_releaseparole, justice_sentence, justice_sue,
    justice_trialhearing,
    life_beborn, life_die, life_divorce, life_injure, life_marry,
    manufacture_artifact,
    movement_transportartifact, movement_transportperson,
    personnel_elect, personnel_endposition, personnel_nominate, personnel_startposition,
    transaction_transaction, transaction_transfermoney, transaction_transferownership,
  ]
licence: That of the LDC's corpora
train:
  - {corpus: rich-ere-subtypes}
dev: [rich-ere-subtypes]
# The paper gives neither.
epochs: 40
batch_articles: 1
