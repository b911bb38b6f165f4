model:
  resolver: {views: [core]}
