- id: boxnest
  name: boxnest
  description: Fail if a box leaves its image, page or outer, or is invalid.
  language: python
  entry: boxnest scan
  # Whole folders are scanned, so that lists of images and other files without labels are passed over.
  pass_filenames: false
  args: [.]
  files: (?i)\.(json|jsonl|txt|xml|csv|tsv|hocr|html)$
