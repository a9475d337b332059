//! Code that the tokenizers of text formats share. Their grammars differ, so each has its own tokenizer.

/// Removes and returns the start of `rest`, up to the first byte for which `is_end` is true.
#[inline(always)]
pub fn take_until<'a>(rest: &mut &'a [u8], is_end: impl Fn(u8) -> bool) -> &'a [u8] {
    let (taken, after) = rest.split_at(rest.iter().position(|&byte| is_end(byte)).unwrap_or(rest.len()));
    *rest = after;
    taken
}
