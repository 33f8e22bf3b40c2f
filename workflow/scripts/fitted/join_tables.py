"""Concatenate partial tables: each named output from the inputs of the same name."""

from common.job import load_parts, save_table, start

if __name__ == "__main__":
    job = start()
    for name, path in job.output.items():
        save_table(load_parts(job.input[name]), path)
