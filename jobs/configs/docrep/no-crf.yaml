model:
  crf: false
