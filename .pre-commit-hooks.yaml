# Both hooks stay offline, so that a commit never waits for another site. `args: []` checks those links too.
- id: linkdb
  name: linkdb
  description: Check the links in the documents that a commit changes.
  language: python
  entry: linkdb check
  args: [--no-external]
  files: (?i)\.(md|markdown|mdx|ipynb|rst|html?)$
  require_serial: true

- id: linkdb-all
  name: linkdb (all documents)
  description: Check every document, which also finds the links that a moved file or a changed heading breaks.
  language: python
  entry: linkdb check
  args: [--no-external]
  pass_filenames: false
  always_run: true
