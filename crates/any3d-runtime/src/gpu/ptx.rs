//! Takes one kernel out of an image of PTX.
//!
//! The driver compiles all of a module at its first use on a machine, which for a whole image takes many seconds.

const ENTRY: &str = "\n.visible .entry ";

/// The image's declarations and the named kernel, which calls nothing, with a zero byte at the end.
pub(super) fn module_of(image: &str, kernel: &str) -> Option<Vec<u8>> {
    let mut parts = image.split(ENTRY);
    let declarations = parts.next()?;
    let entry = parts.find(|part| part.strip_prefix(kernel).is_some_and(|rest| rest.starts_with('(')))?;
    Some([declarations, ENTRY, entry, "\n\0"].concat().into_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_has_the_declarations_and_one_kernel() {
        let image = ".target sm_80\n.visible .entry scan_all(\n) { a }\n.visible .entry scan(\n) { b }\n.visible .entry sum() {}";
        assert_eq!(module_of(image, "scan").unwrap(), b".target sm_80\n.visible .entry scan(\n) { b }\n\0");
        assert_eq!(module_of(image, "sort"), None);
    }
}
