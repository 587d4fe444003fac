# conda env create -f environment.yml && conda activate escherly && escherly lab
# On Linux without a graphics driver, also: conda install -c conda-forge mesa-llvmpipe
name: escherly
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9.9
  - av>=17
  - brotli-python>=1.1
  - cloudpickle>=3
  - contourpy>=1.2.1
  - filelock>=3.15
  - fonttools>=4.50
  - ipywidgets>=7.7
  - jupyterlab>=4.2
  - lazy-loader>=0.4
  - loky>=3.5
  - matplotlib-base>=3.11
  - moderngl>=5.12
  - nbconvert>=7.16
  - networkx>=3.2
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2.2
  - pillow>=11.3
  - platformdirs>=4
  - pydantic>=2.11
  - pypdf>=5
  - pyproj>=3.6.1
  - python-isal>=1.6
  - pythreejs>=2.4.2
  - rasterio>=1.4.2
  - scikit-image>=0.24
  - scipy>=1.15
  - shapely>=2.1
  - threadpoolctl>=3.5
  - tinycss2>=1.4
  - tqdm>=4.66
  - trimesh>=4.5
  - pip
  - pip:
      # conda-forge lacks these, or has them for only some versions of Python
      - icu4py>=1
      - latex2mathml>=3.81
      - manifold3d>=3.5.5
      - pillow-heif>=0.21
      - python-barcode>=0.15
      - python-bidi>=0.6,<0.7
      - resvg-py>=0.2.5
      - uharfbuzz>=0.45
      - ziamath>=0.12
      - .
