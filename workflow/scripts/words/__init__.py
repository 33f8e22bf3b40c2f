"""Sample complexity of linear encoders, on words and measurements that do not repeat."""
