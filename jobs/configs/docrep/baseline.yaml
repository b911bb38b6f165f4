# With neither part. The paper's baseline also has an LSTM in place of the document GRU.
model:
  document_vector: false
  crf: false
  cell: lstm
