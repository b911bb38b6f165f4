model:
  resolver: {views: [core, context]}
