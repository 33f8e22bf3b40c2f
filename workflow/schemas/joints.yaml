description: Joint distributions of your own, for both comparisons.
type: array
items:
  type: object
  additionalProperties: false
  required: [name, path]
  dependentRequired: { x: [y], y: [x], count: [x] }
  properties:
    name: { type: string, pattern: '^[A-Za-z][A-Za-z0-9_.-]*\Z' }
    path: { type: string }
    y_file: { type: string }
    clusters: { type: integer, minimum: 2, maximum: 64 }
    target: { type: number, exclusiveMinimum: 0, exclusiveMaximum: 1 }
    target_rms: { type: number, minimum: 0.0001, maximum: 100 }
    replicates: { type: integer, minimum: 3 }
    resamples: { type: integer, minimum: 20 }
    most_samples: { type: integer, minimum: 8, maximum: 1000000000 }
    x: &column { type: [string, integer] }
    y: *column
    count: { anyOf: [*column, const: false] }
    names: { enum: [both, rows, columns, none] }
    header: &row_count { type: integer, minimum: 0 }
    skip: *row_count
    skip_footer: *row_count
    row_names: &columns { anyOf: [*column, { type: array, minItems: 1, items: *column }] }
    columns: *columns
    drop: &names { type: array, items: *column }
    keep: *names
    decimal: { enum: [".", ","] }
    sheet: { type: string }
    encoding: { type: string }
