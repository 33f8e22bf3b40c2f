description: How the six methods' solutions behave, and how often the paper's iteration finds them.
type: object
additionalProperties: false
properties:
  planes:
    type: object
    additionalProperties: false
    properties:
      family: { enum: [planted, zipf, smooth, dirichlet] }
      size: { type: integer, minimum: 8, maximum: 256 }
      strength: &strength { type: number, minimum: 0.1, maximum: 1 }
      clusters: { type: integer, minimum: 2, maximum: 8 }
      max_beta: &beta { type: number, minimum: 2, maximum: 10000 }
      points: &points { type: integer, minimum: 2, maximum: 200 }
  hardening:
    type: object
    additionalProperties: false
    properties:
      beta: *beta
      alphas: &alphas
        type: array
        minItems: 1
        uniqueItems: true
        items: { type: number, minimum: 0.000001, maximum: 1 }
  traps:
    type: object
    additionalProperties: false
    properties:
      groups: { type: integer, minimum: 2, maximum: 8 }
      strength: *strength
      sizes:
        type: array
        minItems: 1
        maxItems: 4
        uniqueItems: true
        items: { type: integer, minimum: 8, maximum: 1024 }
      betas: { type: array, minItems: 1, uniqueItems: true, items: *beta }
      starts: { type: integer, minimum: 1 }
      defaults: { type: integer, minimum: 1 }
  trivial:
    type: object
    additionalProperties: false
    properties:
      alphas: *alphas
      betas: { type: array, minItems: 1, uniqueItems: true, items: *beta }
  onset:
    type: object
    additionalProperties: false
    properties:
      flip: { type: number, minimum: 0.02, maximum: 0.4 }
      points: *points
