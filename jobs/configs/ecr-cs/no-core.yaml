model:
  resolver: {views: [context]}
