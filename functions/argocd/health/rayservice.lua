local status = obj.status or {}
local conditions = {}
for _, condition in ipairs(status.conditions or {}) do
  conditions[condition.type] = condition
end

local function holds(name)
  return conditions[name] ~= nil and conditions[name].status == "True"
end

local ready = conditions.Ready
if ready ~= nil and ready.reason == "ValidationFailed" then
  return { status = "Degraded", message = ready.message }
end
if obj.spec ~= nil and obj.spec.suspend then
  return { status = "Suspended", message = "The service is suspended" }
end
if ready == nil then
  return { status = "Progressing", message = "No status yet. If this lasts, see the service's events" }
end
if holds("Suspending") or holds("Suspended") then
  return { status = "Progressing", message = "The service is resuming" }
end
if ready.reason == "InitializingTimeout" or ready.reason == "ZeroServeEndpoints" then
  return { status = "Degraded", message = ready.message }
end

-- A pending cluster runs what Git holds, so its applications count rather than the old ones.
local cluster = status.pendingServiceStatus or {}
if (cluster.rayClusterName or "") == "" then
  cluster = status.activeServiceStatus or {}
end
local failed, starting = {}, {}
for name, application in pairs(cluster.applicationStatuses or {}) do
  local line = name .. " is " .. (application.status or "NOT_STARTED")
  if application.status == "DEPLOY_FAILED" or application.status == "UNHEALTHY" then
    table.insert(failed, application.message and line .. ": " .. application.message or line)
  elseif application.status ~= "RUNNING" then
    table.insert(starting, line)
  end
end

-- Sorted, or the message would change at every refresh.
local function join(lines)
  table.sort(lines)
  return table.concat(lines, "; ")
end

if #failed > 0 then
  return { status = "Degraded", message = join(failed) }
end
if holds("RollbackInProgress") then
  return { status = "Progressing", message = "The service is rolling back" }
end
if holds("UpgradeInProgress") then
  return { status = "Progressing", message = "The service is moving to a new cluster" }
end
if #starting > 0 then
  return { status = "Progressing", message = join(starting) }
end
return { status = holds("Ready") and "Healthy" or "Progressing", message = ready.message }
