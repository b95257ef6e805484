# A short game. Play wren: get the lamp burning before the packet boat reaches the reef.
# The story's own verbs are in verbs.dl, and docs/scenes.md walks through it.
id: lighthouse
name: Skerry Light
description: The lamp is dark, the keeper has hurt his leg, and the packet boat is due at ten.
startTime: 1891-11-04T21:00:00Z

world:
  attributes:
    - {name: weather, value: fog, visibility: PUBLIC}
    - {name: packet boat, value: due at ten, visibility: PUBLIC}

locations:
  - id: jetty
    connections:
      - {targetId: kitchen, portalName: front door, visionProp: 0, soundProp: 3}
  - id: tower
    attributes:
      - {name: name, value: Skerry Light, visibility: PUBLIC}
  - id: kitchen
    parentId: tower
    connections:
      - {targetId: store, portalName: iron door, locked: true, visionProp: 0, soundProp: 1}
      - {targetId: gallery, portalName: spiral stair, portalStateDescriptor: slick with damp, visionProp: 0, soundProp: 6}
  - {id: store, parentId: tower}
  - {id: gallery, parentId: tower}

entities:
  - id: wren
    locationId: jetty
    attributes:
      - {name: name, value: Wren, visibility: PRIVATE, allowedEntities: [wren]}
      - {name: clothing, value: dripping oilskins, visibility: PUBLIC}
    initialMemories:
      - I rowed out because the light never came on.
  - id: keeper
    locationId: kitchen
    attributes:
      - {name: name, value: Osric Vane, visibility: PRIVATE, allowedEntities: [keeper]}
      - {name: beard, value: grey beard, visibility: PUBLIC}
      - {name: leg, value: splinted leg, visibility: PUBLIC}
      - {name: shame, value: he fell because he had been drinking, visibility: PRIVATE, allowedEntities: [keeper]}
    aliases: {lamp: the old girl}
    initialMemories:
      - The oil is in the store, and I give its key to nobody I cannot name.
  - id: key
    isAgent: false
    ownerId: keeper
    attributes:
      - {name: opens, value: store, visibility: PRIVATE, allowedEntities: [keeper]}
  - {id: oil, isAgent: false, locationId: store}
  - id: lamp
    isAgent: false
    locationId: gallery
    attributes:
      - {name: flame, value: out, visibility: PUBLIC}
      - {name: fixed, value: bolted down, visibility: PUBLIC}
