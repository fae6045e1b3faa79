# Tests the site, and then publishes dist/.
# In the repository's settings, set the source of Pages to "GitHub Actions".
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup update stable && rustup default stable
      - uses: actions/cache@v4
        with:
          path: ~/.cache/wavepass/tools
          key: tools-${{ runner.os }}-${{ hashFiles('xtask/src/tools.rs') }}
      # It builds dist/, so what is published is what was tested.
      - run: cargo xtask test
      - run: cargo xtask size
      - uses: actions/upload-pages-artifact@v4
        with:
          path: dist

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
