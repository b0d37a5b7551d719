# The job's code lives beside it. An edit to the code gives the job a new name, so it runs once more.
namespace: team-a
resources:
- template.yaml
configMapGenerator:
- name: report-code
  files: [src/report.py]
components:
- ../../functions/kustomize
transformers:
- rayform.yaml
