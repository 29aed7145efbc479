- id: inventory
  capability: inventory
  description: List every package that the project depends on.
- id: licences
  capability: licence-risk
  description: Judge the licence risk of each package in the inventory.
  dependsOn: [inventory]
- id: report
  capability: summary
  description: Write a short report. Name every package that is not permissive, by its id.
  dependsOn: [inventory, licences]
