"""Pickle the distributions of one batch, in sequence."""

import pickle

from common.job import start

if __name__ == "__main__":
    job = start()
    with open(job.output[0], "wb") as file:
        samplings = (configuration.sampling for configuration in job.params.configurations)
        for distribution in dict.fromkeys(sampling.distribution for sampling in samplings):
            pickle.dump(distribution.create_seeded_source(job.params.seed), file)
