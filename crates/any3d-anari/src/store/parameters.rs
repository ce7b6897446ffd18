//! Setting and committing parameters.

use super::{Array, Body, Handle, Store, references};
use crate::schema::Parameter;
use crate::status::{Notice, Outcome};
use crate::types::*;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Numbers(Vec<f64>),
    Text(String),
    Pointer(usize),
    Object(Handle),
}

impl Value {
    pub(super) fn handle(&self) -> Option<Handle> {
        if let Self::Object(handle) = self { Some(*handle) } else { None }
    }
}

/// Brings numbers within their limits, and tells whether one lay outside by more than a float's rounding.
fn clamp(numbers: &mut [f64], [low, high]: [f64; 2]) -> bool {
    let is_outside = numbers.iter().any(|&own| !(low as f32..=high as f32).contains(&(own as f32)));
    numbers.iter_mut().for_each(|own| *own = own.clamp(low, high));
    is_outside
}

impl Store {
    /// The type of a value. A handle has that of its object, whatever the application calls it.
    fn type_of(&self, given: Type, value: &Value) -> Option<Type> {
        value.handle().map_or(Some(given), |handle| Some(self.view(handle).ok()?.kind()))
    }

    /// What is wrong with a value of the right type, if anything is.
    fn check(&self, parameter: &Parameter, given: Type, value: &Value) -> Result<(), String> {
        if let Value::Object(handle) = value {
            let view =
                self.view(*handle).map_err(|notice| format!("needs an object, but {}", notice.text))?;
            if let Body::Array(Array { element, .. }) = view.object.body
                && !parameter.takes_elements(element)
            {
                return Err(format!("takes elements of {}, not {element}", either(&parameter.elements)));
            }
        }
        match value {
            Value::Text(text) if !(parameter.choices.is_empty() || parameter.choices.contains(&&**text)) => {
                Err(format!("takes {}, not {text:?}", either(parameter.choices)))
            }
            Value::Numbers(numbers) if numbers.iter().any(|own| own.is_nan()) => {
                Err("is not a number".into())
            }
            Value::Numbers(numbers) if given == DATA_TYPE => match Type(numbers[0] as i32) {
                own if own == UNKNOWN || parameter.elements.contains(&own) => Ok(()),
                own => Err(format!("takes {}, not {own}", either(&parameter.elements))),
            },
            _ => Ok(()),
        }
    }

    /// Fails if the parameter is mapped or, without a name, if any is.
    pub(super) fn check_unmapped(&self, handle: Handle, name: Option<&str>) -> Outcome<()> {
        let view = self.view(handle)?;
        let mapped = view.object.mapped.iter().find(|(own, _)| name.is_none_or(|name| name == own));
        mapped.map_or(Ok(()), |(name, _)| {
            Err(view.about(Notice::operation(format!("`{name}` is still mapped"))))
        })
    }

    /// Stages a value. One of the wrong type has no effect, and any other that does not fit unsets the parameter.
    pub fn set(&mut self, handle: Handle, name: &str, given: Type, mut value: Value) -> Outcome<()> {
        self.check_unmapped(handle, Some(name))?;
        let Some(subtype) = self.object(handle)?.subtype else { return Ok(()) };
        let Some(parameter) = subtype.parameter(name) else {
            // Applications set the same ones for each frame, so each is reported once.
            if self.reported.insert((subtype.kind, subtype.name, name.into())) {
                self.warn(handle, format!("any3d does not know the parameter `{name}`, and ignores it"));
            }
            return Ok(());
        };
        if let Some(wrong) = self.type_of(given, &value).filter(|&own| !parameter.takes(own)) {
            self.warn(
                handle,
                format!("`{name}` takes {}, not {wrong}, so this is ignored", either(&parameter.types)),
            );
            return Ok(());
        }
        if let Err(problem) = self.check(parameter, given, &value) {
            self.warn(handle, format!("`{name}` {problem}, so it is left unset"));
            return self.unset(handle, Some(name));
        }
        if let Value::Numbers(numbers) = &mut value
            && clamp(numbers, parameter.range)
        {
            let [low, high] = parameter.range;
            self.warn(handle, format!("`{name}` runs from {low} to {high}, so it is cut to {numbers:?}"));
        }
        self.hold(value.handle());
        let before = self.object(handle)?.staged.insert(parameter.name, value);
        self.let_go(Vec::from_iter(before.and_then(|value| value.handle())));
        Ok(())
    }

    /// Without a name, it unsets all.
    pub fn unset(&mut self, handle: Handle, name: Option<&str>) -> Outcome<()> {
        self.check_unmapped(handle, name)?;
        let staged = &mut self.object(handle)?.staged;
        let removed = staged.extract_if(.., |own, _| name.is_none_or(|name| name == *own));
        let handles = removed.filter_map(|(_, value)| value.handle()).collect();
        self.let_go(handles);
        Ok(())
    }

    /// A commit that changes nothing costs nothing, and lets frames go on accumulating.
    pub fn commit(&mut self, handle: Handle) -> Outcome<()> {
        let object = self.object(handle)?;
        if object.staged != object.committed {
            let before = std::mem::replace(&mut object.committed, object.staged.clone());
            let held = Vec::from_iter(references(&object.committed));
            self.hold(held);
            self.touch(handle);
            self.let_go(references(&before).collect());
        }
        self.check_unmapped(handle, None)
    }
}
