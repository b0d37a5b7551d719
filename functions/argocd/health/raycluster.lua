-- status.observedGeneration is of no use here: KubeRay saves it only along with another change.
local status = obj.status or {}
local conditions = {}
for _, condition in ipairs(status.conditions or {}) do
  conditions[condition.type] = condition
end

local function holds(name)
  return conditions[name] ~= nil and conditions[name].status == "True"
end

local function explain(condition)
  if condition.message ~= nil and condition.message ~= "" then
    return condition.message
  end
  return condition.reason
end

if obj.spec ~= nil and obj.spec.suspend then
  return { status = "Suspended", message = "The cluster is suspended, or waits in a queue" }
end
if next(status) == nil then
  return {
    status = "Progressing",
    message = "No status yet. KubeRay writes none for an invalid cluster: if this lasts, see its events",
  }
end
if holds("RayClusterSuspending") or holds("RayClusterSuspended") then
  return { status = "Progressing", message = "The cluster is resuming" }
end
if holds("ReplicaFailure") then
  return { status = "Degraded", message = explain(conditions.ReplicaFailure) }
end
if status.state == "failed" then
  return { status = "Degraded", message = status.reason }
end

-- status.state stays "ready" after the head has died, so the conditions come first.
local head = conditions.HeadPodReady
if head ~= nil and head.status ~= "True" then
  local stuck = {
    CrashLoopBackOff = true,
    CreateContainerConfigError = true,
    CreateContainerError = true,
    ErrImagePull = true,
    ImagePullBackOff = true,
    InvalidImageName = true,
  }
  return { status = stuck[head.reason] and "Degraded" or "Progressing", message = explain(head) }
end

-- Once provisioned, a cluster stays healthy while workers come and go.
local ready = holds("RayClusterProvisioned") or (next(conditions) == nil and status.state == "ready")
return {
  status = ready and "Healthy" or "Progressing",
  message = (status.readyWorkerReplicas or 0) .. " of " .. (status.desiredWorkerReplicas or 0) .. " workers are ready",
}
