description: Your own tables. The keys after name and path are the options of `gsib analyze`.
type: array
items:
  type: object
  additionalProperties: false
  required: [name, path]
  dependentRequired: { x: [y], y: [x] }
  properties:
    name: { type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$" }
    path: { type: string }
    y_file: { type: string }
    group: &column { type: [string, integer] }
    x: &several { anyOf: [*column, { type: array, minItems: 1, items: *column }] }
    y: *several
    count: { anyOf: [*column, const: false] }
    names: { enum: [both, rows, columns, none] }
    header: &lines { type: integer, minimum: 0 }
    skip: *lines
    skip_footer: *lines
    row_names: *several
    columns: *several
    drop: &names { type: array, items: *column }
    keep: *names
    decimal: { enum: [".", ","] }
    sheet: { type: string }
    encoding: { type: string }
    lag: { type: integer }
    circular: *several
    independent: { type: boolean }
    samples: { type: integer, minimum: 1 }
    max_clusters: &clusters { type: integer, minimum: 1, maximum: 1000 }
    clusters: { type: array, minItems: 2, maxItems: 2, items: *clusters }
    error: { type: number, minimum: 0.000001, maximum: 10 }
    seed: { type: integer, minimum: 0 }
