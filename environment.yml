# After creating this environment, install the tool into it with `pip install .`
name: mlcourse
channels:
  - conda-forge
dependencies:
  - python>=3.14
  - numpy>=2
  - scipy
  - scikit-learn
  - pandas
  - pytables
  - matplotlib
  - seaborn
  - nbgrader>=0.9.5,<0.10
  - jupyterlab
  - nbval
  - typer
  - rich
  - jinja2
  - psutil
  - filelock
  - rapidfuzz
  - python-dateutil
  - beautifulsoup4
  - sqlalchemy
  - markdown-it-py
  - mdit-py-plugins
  - nh3
  - msgspec
  - cloudpickle
  - threadpoolctl
  - pip
  - pip:
      - tzdata
      - cosmic-ray
      - latex2mathml
      - py-landlock; sys_platform == 'linux'
      - pyseccomp; sys_platform == 'linux'
