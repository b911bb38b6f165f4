"""The document-representation resolver: one recurrent network for triggers and chains. See docs/docrep.md."""
