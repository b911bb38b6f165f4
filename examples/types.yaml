# For `ecr run --types`. Each name has a description, examples, or both. Square brackets mark an example's trigger.
Fire: Something burns, or a blaze breaks out.
Flood:
  description: A river or the sea floods the land.
  examples: ["Water [inundated] the low town."]
Strike:
  - Dockers [walked out] on Monday.
  - The [stoppage] closed the port.
  - Teachers went on [strike] over pay.
Life.Die:  # One of ACE's subtypes, which the model already knows.
