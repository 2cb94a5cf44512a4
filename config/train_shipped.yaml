# The recipe of the head that ships with the package. The roots are in the folder layout.
output: runs/shipped
data:
  - root: data/train/coco
    weight: 0.7
    name_segments: true
    propose_share: 0.2
    propose_with: [car, bus, truck, motorcycle, bicycle, traffic light, stop sign, parking meter, fire hydrant]
  # Its "road" takes in sidewalks and squares.
  - {root: data/train/stanford, weight: 0.08, propose_share: 0.15, rename: {road: paved ground}}
  - {root: data/train/nyuv2, weight: 0.22, propose_share: 0.1}
model:
  backbone: siglip2-b16
  normalisation: siglip
  blocks: [2, 6, 10]
  window: 256
  prior: true
  grouped: true
  warp: true
  sf: 64
  refine_disparity: true
  adapter_width: 192
  detail_width: 32
  familiarity: [0.75, 0.93]
  width: 64
  feed_forward: 128
  pre_norm: true
  mixer: convolution
  film_text: prompted
  stride: 4
  sdaf_scales: [16, 4]
  sdaf_width: 16
held_out: [tie, kite, vase, frisbee, surfboard, teddy bear, wine glass, banana, zebra, tennis racket, fire hydrant,
           suitcase, scissors, clock, microwave, skateboard, baseball glove, remote, whiteboard, shorts, sunglasses, flag]
familiar_from: 12
forget_share: 0.5
validation_share: 0.1
fresh_crops: [[160, 160], [160, 160], [192, 192], [256, 256], [256, 336], [352, 240], [352, 304]]
spoil_share: 0.5
drop_right: 0.85
batch: 8
queries: 9
negative_share: 0.33
peak_weight: 0.2
steps: 3300
validate_every: 1100
save_every: 100
learning_rate: 1.5e-3
