//! The values in a Serve config for which Ray has a validator of its own.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::python::Reader;
use super::shape::Shape::{self, Map, OneOf};
use crate::yaml::Node;

pub const NAME: Shape = Shape::Custom {
    expected: "a string that is not empty",
    allows: |node, reader| reader.is_text(node) && !node.is_empty(),
};

pub const ONLY_IN_HTTP_OPTIONS: Shape = Shape::Custom {
    expected: "this under `http_options`, not in an application",
    allows: |_, _| false,
};

pub const IMPORT_PATH: Shape = Shape::Custom {
    expected: "an import path of the form `module:application`",
    allows: is_import_path,
};

/// Mirrors `import_path_format_valid`.
fn is_import_path(node: &Node, _: Reader) -> bool {
    let path = node.text();
    let Some((module, name)) = path.split_once(':').or(path.rsplit_once('.')) else {
        return false;
    };

    !module.is_empty() && !name.is_empty() && !name.contains(':')
}

pub const ROUTE: Shape = Shape::Custom {
    expected: "a route that starts with `/`, does not end with one, and has no wildcards",
    allows: is_route,
};

/// Mirrors `validate_route_prefix`.
fn is_route(node: &Node, _: Reader) -> bool {
    let route = node.text();
    if route == "/" {
        return true;
    }

    let has_wildcard = route.contains(['{', '}']);
    route.starts_with('/') && !route.ends_with('/') && !has_wildcard
}

pub const REPLICAS: Shape = Shape::Custom {
    expected: "`auto`, or a whole number above 0 without quotes",
    allows: is_replica_count,
};

/// Mirrors `validate_num_replicas_and_autoscaling_config`, which in Pydantic 2 sees the value before it is converted.
fn is_replica_count(node: &Node, reader: Reader) -> bool {
    let count = reader.without_pydantic2().integer(node);
    node.text() == "auto" || count.is_some_and(|count| count > 0)
}

/// Mirrors `validate_max_queued_requests`.
pub const QUEUE_LIMIT: Shape = Shape::Custom {
    expected: "a whole number above 0 without quotes, or -1 for no limit",
    allows: |node, _| matches!(node.as_int(), Some(-1 | 1..)),
};

/// An empty string stands for `PACK`.
pub const PLACEMENT_STRATEGY: Shape = Shape::Custom {
    expected: "one of `PACK`, `SPREAD`, `STRICT_PACK`, `STRICT_SPREAD`",
    allows: |node, _| {
        matches!(
            node.as_str(),
            Some("" | "PACK" | "SPREAD" | "STRICT_PACK" | "STRICT_SPREAD")
        )
    },
};

pub const BUSY_STATUS: Shape = Shape::Custom {
    expected: "the number 503 or 429",
    allows: |node, _| matches!(node.as_int(), Some(503 | 429)),
};

pub const AGGREGATION: Shape = Shape::Custom {
    expected: "one of `mean`, `max`, `min`",
    allows: |node, _| matches!(node.text().to_lowercase().as_str(), "mean" | "max" | "min"),
};

pub const LOG_LEVEL: Shape = Shape::Custom {
    expected: "one of Python's log levels in capitals, such as `INFO`",
    allows: is_log_level,
};

/// Mirrors `valid_log_level`.
fn is_log_level(node: &Node, reader: Reader) -> bool {
    const NAMES: [&str; 8] = [
        "CRITICAL", "FATAL", "ERROR", "WARN", "WARNING", "INFO", "DEBUG", "NOTSET",
    ];
    const NUMBERS: [i64; 6] = [50, 40, 30, 20, 10, 0];

    // For an `int | str`, Pydantic 2 leaves a string as it is.
    let number = reader.without_pydantic2().integer(node);
    NAMES.contains(&node.text()) || number.is_some_and(|number| NUMBERS.contains(&number))
}

/// `LOGRECORD_STANDARD_ATTRS`.
pub const LOG_ATTRIBUTE: Shape = OneOf(&[
    "args",
    "asctime",
    "created",
    "exc_info",
    "exc_text",
    "filename",
    "funcName",
    "levelname",
    "levelno",
    "lineno",
    "message",
    "module",
    "msecs",
    "msg",
    "name",
    "pathname",
    "process",
    "processName",
    "relativeCreated",
    "stack_info",
    "taskName",
    "thread",
    "threadName",
]);

pub const LABEL_SELECTOR: Shape = Map(&LABEL_CONDITION);

pub const LABEL_CONDITION: Shape = Shape::Custom {
    expected: "a string with a label's value, `!value`, `in(a, b)` or `!in(a, b)`",
    allows: is_label_condition,
};

/// Mirrors `validate_label_selector_value`.
fn is_label_condition(node: &Node, reader: Reader) -> bool {
    static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
        let value = "[[:alnum:]]([[:word:].-]{0,61}[[:alnum:]])?";
        Regex::new(&format!(r"^!?({value}|(in)?\({value}(, ?{value})*\))$"))
            .expect("the pattern is valid")
    });

    reader.is_text(node) && (node.text().is_empty() || CONDITION.is_match(node.text()))
}
