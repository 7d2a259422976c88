//! The tree of a random program's text.

/// Something that can be left out of a program: text, and the statements nested in it.
#[derive(Clone)]
pub struct Statement(pub Vec<Piece>);

#[derive(Clone)]
pub enum Piece {
    Text(String),
    Body(Vec<Statement>),
}

impl Statement {
    pub fn text(text: String) -> Statement {
        Statement(vec![Piece::Text(text)])
    }
}

pub fn write_body(body: &[Statement], text: &mut String) {
    for Statement(pieces) in body {
        for piece in pieces {
            match piece {
                Piece::Text(part) => text.push_str(part),
                Piece::Body(nested) => write_body(nested, text),
            }
        }
        text.push('\n');
    }
}

/// Removes the statement at a position in reading order, and says whether there was one.
pub fn remove(body: &mut Vec<Statement>, position: &mut usize, keep_nested: bool) -> bool {
    for index in 0..body.len() {
        let mut nested = body[index].0.iter_mut().filter_map(|piece| match piece {
            Piece::Body(nested) => Some(nested),
            Piece::Text(_) => None,
        });
        if *position == 0 {
            let kept: Vec<_> = nested.filter(|_| keep_nested).flat_map(std::mem::take).collect();
            body.splice(index..=index, kept);
            return true;
        }
        *position -= 1;
        if nested.any(|nested| remove(nested, position, keep_nested)) {
            return true;
        }
    }
    false
}
