"""Tables, figures and claims that join the results of several studies."""
