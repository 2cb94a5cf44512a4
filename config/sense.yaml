# Every parameter at its default; docs/node.md describes them. Copy it, and launch with params_file:=PATH.
# The value preset follows the preset. The launch file takes its arguments' names from here.
/**:
  ros__parameters:
    model: sense
    preset: default
    queries: ""
    threshold: 0.5
    weights: default
    device: auto
    engine: auto
    precision: preset
    threads: 0
    memory_budget: 512
    resolution: preset
    max_tokens: preset
    window: preset
    overlap: preset
    overview: preset
    looks: preset
    right_scale: preset
    refine: preset
    matcher: auto
    matcher_model: ""
    matcher_width: preset
    max_disparity: 0
    rectify: false
    baseline: 0.0
    min_range: 0.0
    max_range: 0.0
    max_age: 3.0
    autostart: true
    cameras: ""
    reliability: auto
    sync_tolerance: 0.0
    silence_timeout: 2.0
    max_query_rate: 20
