# The recipe of the head that ships with the package. The roots are in the folder layout.
output: runs/shipped
data:
  - root: data/train/coco
    weight: 0.7
    name_segments: true
    propose_share: 0.15
    propose_with: [car, bus, truck, motorcycle, bicycle, traffic light, stop sign, parking meter, fire hydrant]
  # Its "road" takes in sidewalks and squares.
  - {root: data/train/stanford, weight: 0.08, zoomed_views: 0, propose_share: 0.2, rename: {road: paved ground}}
  - {root: data/train/nyuv2, weight: 0.22, zoomed_views: 0}
model:
  prior: true
  warp: true
  refine_disparity: true
  adapter_width: 128
  detail_width: 32
  familiarity: [0.88, 0.97]
  width: 64
  feed_forward: 128
  pre_norm: true
  mixer: convolution
  film_text: prompted
  stride: 4
  sdaf_scales: [16, 4]
  sdaf_width: 16
held_out: [tie, kite, vase, frisbee, surfboard, teddy bear, wine glass, banana, zebra, tennis racket, shorts, sunglasses, flag]
validation_share: 0.08
crop: 320
batch: 4
queries: 6
steps: 6000
validate_every: 1500
learning_rate: 2.0e-3
