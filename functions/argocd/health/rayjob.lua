local status = obj.status or {}
local phase = status.jobDeploymentStatus or ""

-- An outcome stands even if the job is suspended afterwards.
if phase == "Failed" or phase == "ValidationFailed" then
  return { status = "Degraded", message = status.message or status.reason }
end
if phase == "Complete" then
  -- KubeRay also calls a stopped job complete; later sync waves must not build on it.
  if status.jobStatus == "STOPPED" then
    return { status = "Degraded", message = "The job was stopped before it finished" }
  end
  return { status = "Healthy", message = status.message }
end
if obj.spec ~= nil and obj.spec.suspend then
  return { status = "Suspended", message = "The job is suspended, or waits in a queue" }
end
if phase == "" then
  return { status = "Progressing", message = "No status yet. If this lasts, see the job's events" }
end
if phase == "Suspending" or phase == "Suspended" then
  return { status = "Progressing", message = "The job is resuming" }
end
return { status = "Progressing", message = phase }
