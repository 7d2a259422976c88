//! Warnings of arguments whose types contradict the kernel's signature.

use warplift_driver::signature::{self, Parameter};
use warplift_jit_runtime::Kernel;

use super::scope::Scope;
use crate::array::Element;
use crate::case::step::{Argument, Launch};

pub(super) fn contradictions(scope: &Scope<'_>, launch: &Launch, kernel: &Kernel) -> Vec<String> {
    let parameters = signature::parameters(kernel.info(), kernel.module().pointer_bytes()).unwrap_or_default();
    let (path, line) = (scope.case.path().display(), launch.args.place.line(&scope.case.text));
    let warning = |(number, (argument, parameter)): (u32, (&Argument, &Parameter))| {
        let (given, wanted) = contradiction(scope, argument, parameter)?;
        let (kernel, text) = (kernel.info().display_name(), &parameter.text);
        Some(format!(
            "{path}: line {line}: argument {number} of `{kernel}` is `{text}`, which means {wanted}, but {given}"
        ))
    };
    (1..).zip(launch.args.value.iter().zip(&parameters)).filter_map(warning).collect()
}

/// What was given, in words, and what the parameter wants.
fn contradiction(scope: &Scope<'_>, argument: &Argument, parameter: &Parameter) -> Option<(String, Element)> {
    match argument {
        Argument::Scalar(given, _) => {
            let wanted = parameter.scalar().filter(|&wanted| differ(*given, wanted))?;
            Some((format!("it is given as {given}"), wanted))
        }
        Argument::Pointer(pointer) => {
            let name = &pointer.buffer.value;
            let given = scope.buffers.get(name)?.element.filter(|&given| !is_untyped_capture(scope, name, given))?;
            // A pointer to bytes may see any object.
            let wanted = parameter.pointee().filter(|&wanted| wanted.size() > 1 && differ(given, wanted))?;
            Some((format!("`{name}` holds {given}"), wanted))
        }
        Argument::Bytes { .. } | Argument::Local(_) | Argument::Image(_) | Argument::Sampler(_) => None,
    }
}

/// Signs don't count, since a value that suits both has the same bits in either.
fn differ(a: Element, b: Element) -> bool {
    a.size() != b.size() || a.is_float() != b.is_float()
}

/// Captures pin every buffer, and call those of unknown types words or bytes.
fn is_untyped_capture(scope: &Scope<'_>, name: &str, element: Element) -> bool {
    let mut buffers = scope.case.plan.buffers.iter();
    matches!(element, Element::U32 | Element::U8)
        && buffers.any(|it| it.contents.name.value == name && it.address.is_some())
}
