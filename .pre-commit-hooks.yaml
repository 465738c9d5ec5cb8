- id: boxnest
  name: boxnest
  description: Fail if a box leaves its image, page or outer, or is invalid.
  language: python
  entry: boxnest scan --gitignore
  # Whole folders are scanned, so that lists of images and other files without labels are passed over.
  pass_filenames: false
  args: [.]
  files: (?i)\.(csv|tsv|tab|psv|txt|wkt|json|jsonl|ndjson|geojson|geojsonl|geojsons|geojsonseq|xml|alto|page|hocr|html|htm|xhtml|parquet|geoparquet|parq|pq|gpkg|shp|dbf|shx|fgb|kml|kmz|gpx|xlsx|xlsm|xls|ods|zip|shz)(\.gz)?$
