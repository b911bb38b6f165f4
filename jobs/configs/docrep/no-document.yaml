model:
  document_vector: false
