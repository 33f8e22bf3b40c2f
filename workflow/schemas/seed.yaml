description: The seed from which, with a cell's parameters, every other seed follows.
type: integer
minimum: 0
