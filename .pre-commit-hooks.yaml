- id: cujspec-check
  name: cujspec check
  description: Validate the specs that changed, and prove their graders.
  entry: cujspec check --skip-includes
  language: python
  files: \.cuj\.ya?ml$
  # The hook has an environment of its own, and the default `tests` grader runs pytest in that.
  additional_dependencies: [pytest]
  require_serial: true
- id: cujspec-verify
  name: cujspec verify
  description: Check every locked spec against its lock.
  entry: cujspec verify
  language: python
  # A dataset, a grader's script or a workspace file changes the hash too, whatever it is called.
  always_run: true
  pass_filenames: false
