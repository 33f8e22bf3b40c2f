# conda env create -f environment.yml && conda activate gsib
name: gsib
channels:
  - conda-forge
dependencies:
  - python=3.15
  - pandoc=3.12 # for Apple Silicon, where pip has none to offer
  - pip
  - pip:
      - --requirement requirements.lock
      - --editable .
