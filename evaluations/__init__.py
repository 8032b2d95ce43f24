from scenarios_app.spec.metrics import use_library

use_library("evaluations.checks.catalogue")
