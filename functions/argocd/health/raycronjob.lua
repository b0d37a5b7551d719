-- The status holds only the last start. Each run's outcome shows on its own RayJob, and an
-- invalid schedule only in events.
if obj.spec ~= nil and obj.spec.suspend then
  return { status = "Suspended", message = "The schedule is suspended" }
end
local last = (obj.status or {}).lastScheduleTime
return { status = "Healthy", message = last and "Last scheduled at " .. last or "Not scheduled yet" }
