# The words of training and how they relate. The first of a line of synonyms stands for the others below.
synonyms:
  - person, people, human, somebody
  - bicycle, bike, pushbike
  - car, automobile, passenger car
  - motorcycle, motorbike
  - airplane, aeroplane, plane, aircraft, jet
  - bus, coach bus
  - train, railway train, locomotive
  - truck, lorry
  - boat, ship, watercraft
  - traffic light, traffic signal, stoplight
  - fire hydrant, hydrant
  - backpack, rucksack
  - handbag, purse
  - tie, necktie
  - suitcase, luggage
  - sports ball, ball
  - tennis racket, racket
  - cup, mug
  - donut, doughnut
  - sofa, couch, settee
  - potted plant, houseplant, plant in a pot
  - television, tv, monitor, tv monitor, display screen
  - laptop, notebook computer
  - mouse, computer mouse
  - remote, remote control
  - cell phone, phone, smartphone, mobile phone
  - refrigerator, fridge
  - book, books
  - teddy bear, stuffed animal, plush toy
  - hair drier, hair dryer
  - cow, cattle
  - dog, puppy
  - cat, kitten
  - sheep, lamb
  - road, street, roadway, asphalt road, driving lane
  - sidewalk, pavement, footpath, walkway
  - railway track, railroad, rails
  - playing field, sports field, sports court
  - building, buildings, facade
  - tree, trees, foliage
  - bush, shrub, bushes
  - grass, lawn, meadow
  - dirt, soil, bare earth
  - rock, boulder, stones
  - sea, ocean
  - fence, fencing
  - pole, post, metal pole
  - street lamp, street light, lamppost
  - utility pole, telegraph pole
  - traffic sign, road sign, street sign
  - trash can, bin, garbage can, wastebasket
  - cabinet, cupboard
  - counter, countertop, worktop
  - shelves, shelf, shelving
  - bookshelf, bookcase
  - curtain, drapes
  - blinds, window blinds
  - rug, floor mat, mat
  - pillow, cushion
  - picture, painting, framed picture
  - night stand, bedside table
  - dresser, chest of drawers
  - stairs, staircase, steps
  - column, pillar, wooden pillar
  - whiteboard, dry-erase board
  - blackboard, chalkboard
  - clothes, clothing, garment
  - trousers, pants
  - shoe, shoes, footwear
  - glasses, eyeglasses
  - cardboard box, carton
  - faucet, tap
  - wheel, tyre
  - license plate, number plate
  - windshield, windscreen
  - cyclist, bicyclist, person on a bicycle
  - motorcyclist, person on a motorbike
  - horse rider, person on a horse
  - child, kid
  - pedestrian, person walking, person standing
  - seated person, person sitting
  - trolley, trolly, cart
  - stroller, pram
  - radiator, heater
  - washing machine, clothing washer
  - door way, doorway

# A broader word, then what it covers.
kinds:
  person: man, woman, child, pedestrian, seated person, rider, skier, surfer, skateboarder, athlete
  rider: cyclist, motorcyclist, horse rider
  vehicle: car, bus, truck, motorcycle, bicycle, train, van, tractor, tram
  animal: bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe
  pet: cat, dog
  livestock: horse, sheep, cow
  furniture: chair, sofa, bed, table, desk, cabinet, dresser, night stand, bookshelf, bench, wardrobe, ottoman, stool
  chair: stacked chairs, baby chair
  table: dining table, coffee table
  bed: bunk bed, headboard, mattress
  appliance: microwave, oven, toaster, refrigerator, dishwasher, stove, washing machine
  electronics: television, laptop, keyboard, mouse, remote, cell phone, printer, loudspeaker
  food: fruit, vegetable, sandwich, hot dog, pizza, donut, cake, bread, meat, salad, rice, french fries, pasta
  fruit: banana, apple, orange, lemon, strawberry, grapes, pineapple
  vegetable: broccoli, carrot, tomato, potato, onion, lettuce
  cutlery: fork, knife, spoon
  tableware: cup, bowl, plate, wine glass
  bag: backpack, handbag, plastic bag, paper bag
  box: cardboard box, crate
  sign: traffic sign, shop sign, billboard, information board
  traffic sign: stop sign, direction sign, warning sign, parking sign
  pole: street lamp, utility pole, sign post, flagpole, bollard
  lamp: chandelier, desk lamp
  light: ceiling light, track light
  paved ground: road, sidewalk, platform, crosswalk
  road: crosswalk
  ground: paved ground, terrain, playing field, snow
  terrain: grass, dirt, sand, gravel
  vegetation: tree, bush, hedge
  tree: palm tree, tree trunk
  water: sea, river
  building: house, roof, tower
  wall: indoor wall, brick wall, stone wall, tiled wall, wooden wall, concrete wall
  floor: wooden floor, tiled floor, carpet
  sky: cloud
  fence: railing
  clothes: shirt, t-shirt, jacket, hoodie, suit, dress, skirt, trousers, shorts, uniform, apron, wetsuit
  headwear: hat, cap, helmet

# Words that can name the same pixels, so that none is ever a wrong answer for another.
related:
  - vegetation, grass, potted plant, flower, plant, leaves
  - tree, bush, hedge, plant, leaves
  - terrain, mountain, rock, playing field
  - playing field, grass, dirt
  - dirt, sand, gravel
  - sea, river
  - floor, rug, ground
  - house, roof, tower
  - building, brick wall, wooden wall
  - indoor wall, brick wall, stone wall, tiled wall, wooden wall, concrete wall
  - wooden floor, tiled floor
  - carpet, rug
  - dining table, desk, tablecloth, coffee table
  - dining table, counter
  - shelves, bookshelf
  - lamp, light
  - oven, stove
  - car, van
  - truck, van
  - train, tram
  - bed, blanket, pillow
  - bicycle, cyclist
  - motorcycle, motorcyclist, scooter
  - pedestrian, athlete, skateboarder
  - fence, gate, net, guard rail
  - door, door way, door frame
  - window, blinds
  - picture, poster
  - banner, billboard, shop sign, poster, flag
  - potted plant, plant, flower, vase, flower pot
  - food, plate, bowl
  - curtain, shower curtain
  - stop sign, direction sign, warning sign, parking sign
  - street lamp, utility pole, sign post, flagpole, bollard
  - shirt, t-shirt, uniform, jacket, hoodie, suit
  - hat, cap
  - man, woman, child, pedestrian
  - man, woman, child, seated person
  - man, woman, child, rider
  - man, woman, child, skier
  - man, woman, child, surfer
  - man, woman, child, skateboarder
  - man, woman, child, athlete
  - person, crowd
  - head, face, hair
  - arm, hand

# A whole, then what can be seen on it.
parts:
  person: >
    head, face, hair, beard, neck, arm, hand, leg, foot, shirt, t-shirt, jacket, hoodie, suit, dress, skirt, trousers,
    shorts, uniform, apron, wetsuit, hat, cap, helmet, glasses, sunglasses, goggles, scarf, belt, shoe, boot
  vehicle: wheel, windshield, window, door, headlight, tail light, license plate, bumper, side mirror, saddle, handlebar, engine, logo
  airplane: wing, tail fin, engine, cockpit, wheel, propeller
  boat: sail, mast, hull, cabin
  animal: head, ear, eye, nose, leg, tail, neck, horn, paw, beak, wing, mane, collar
  bed: pillow, blanket
  sofa: pillow, blanket, armrest
  cabinet: drawer, handle
  appliance: handle, knob, control panel
  laptop: keyboard, television
  potted plant: flower pot, leaves, flower
  toilet: lid, toilet seat
  sink: faucet
  bottle: label, lid
  dining table: plate, napkin, tablecloth, tray, paper, candle, jar, drinking glass, bread, meat, salad, rice, french fries
  building: window, door, balcony, awning, chimney, column, shop sign, arch
  road: road marking, manhole cover

# What an unnamed segment can be called.
surfaces: >
  sky, tree, grass, dirt, sand, gravel, snow, rock, mountain, sea, river, flower, road, sidewalk, platform, railway track,
  playing field, building, house, roof, bridge, tent, fence, net, banner, stairs, indoor wall, brick wall, stone wall,
  tiled wall, wooden wall, concrete wall, floor, wooden floor, rug, ceiling, door, window, blinds, curtain, mirror, light,
  cabinet, counter, shelves, table, blanket, pillow, towel, paper, cardboard box, food, fruit, crowd
# Those of them that are things rather than stuff.
loose_things: crowd, food, fruit, table, cabinet, pillow, towel, paper, cardboard box, light, banner, flower

# What a mask outside any named thing can be called, besides the surfaces and every class of the data.
objects: >
  pole, street lamp, utility pole, sign post, flagpole, bollard, traffic sign, direction sign, warning sign, parking sign,
  shop sign, billboard, information board, traffic cone, guard rail, railing, gate, curb, crosswalk, road marking,
  manhole cover, mailbox, trash can, dumpster, bus shelter, fountain, statue, flag, power line, antenna, crane, scaffolding,
  tower, balcony, awning, chimney, arch, column, dome, shed, barn, pier, buoy, lighthouse, windmill, van, tractor, tram,
  scooter, trailer, wheelchair, stroller, trolley, forklift, pallet, barrel, crate, ladder, shovel, broom, hose, rope, chain,
  pipe, cable, wheel, bush, hedge, palm tree, tree trunk, log, branch, leaves, plant, cactus, hay, cloud, moon, wave, puddle,
  smoke, fire, shadow, graffiti, poster, picture, map, calendar, menu, newspaper, magazine, envelope, notebook, pen, folder,
  lamp, desk lamp, ceiling light, chandelier, candle, ceiling fan, radiator, fireplace, air vent, power socket, light switch,
  door handle, drawer, stool, desk, wardrobe, basket, bucket, plastic bag, paper bag, flower pot, toy, doll, balloon, guitar,
  piano, drum, microphone, loudspeaker, headphones, camera, tripod, printer, telephone, projector, game controller,
  fire extinguisher, plate, tray, pan, cooking pot, kettle, teapot, jug, jar, tin can, drinking glass, cutting board, napkin,
  tablecloth, blender, coffee maker, stove, range hood, dishwasher, faucet, bathtub, shower head, toilet paper, soap, sponge,
  bread, meat, salad, rice, french fries, pasta, cheese, egg, soup, sauce, cookie, lemon, strawberry, grapes, pineapple,
  tomato, potato, onion, lettuce, hat, helmet, shoe, clothes, ski pole, paddle, goal, scoreboard, grandstand, ramp, cage

# The same for a tall, thin mask, whose close-up shows little but its surroundings.
slender: pole, street lamp, utility pole, sign post, flagpole, tree trunk, branch, column, pipe, cable, ski pole, door frame

# Names whose instances SigLIP sorts into these narrower words.
sorted_into:
  person: pedestrian, seated person, cyclist, motorcyclist, horse rider, skier, surfer, skateboarder, athlete

# Names that get a colour in front where one colour fills most of the region.
coloured: >
  car, bus, truck, train, boat, motorcycle, shirt, t-shirt, jacket, dress, trousers, shorts, hat, helmet, shoe, chair, sofa,
  bench, door, cabinet, pillow, box, umbrella, suitcase, backpack, handbag, cup, bowl, bottle, dog, cat, bird
