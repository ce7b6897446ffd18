//! Puts the manual's Rust examples into tests. As doctests they would need hidden lines, which a Markdown page shows.

use std::fs;
use std::path::Path;

use proc_macro::{TokenStream, TokenTree};

/// `example!("docs/cloud.md", 0)` is that page's first Rust block. It sees the caller's variables, and leaves its own.
///
/// Any `"old" => "new"` that follow replace text in it, for what would take too long or needs a GPU.
#[proc_macro]
pub fn example(input: TokenStream) -> TokenStream {
    let literals: Vec<_> = input
        .into_iter()
        .filter(|token| matches!(token, TokenTree::Literal(_)))
        .map(|literal| literal.to_string().trim_matches('"').to_owned())
        .collect();
    let [page, number, edits @ ..] = &literals[..] else { panic!("expected a page and a block's number") };

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..").join(page);
    let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{page}: {error}"));
    let block = text.split("```rust").skip(1).nth(number.parse().expect("a block's number"));
    let block = block.and_then(|block| block.split_once('\n')?.1.split("```").next());
    let mut code = block.unwrap_or_else(|| panic!("{page} has no Rust block {number}")).to_owned();
    for edit in edits.chunks(2) {
        assert!(code.contains(&edit[0]), "block {number} of {page} has no `{}`", edit[0]);
        code = code.replace(&edit[0], &edit[1]);
    }
    // Including the page makes cargo compile the test again when it changes.
    format!("const _: &str = include_str!({path:?});\n{code}").parse().expect("the block is Rust")
}
