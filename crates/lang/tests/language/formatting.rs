//! The formatter: its style, and that it changes nothing else.

use runewheel_lang::format;
use runewheel_vm::Rng;

use crate::host::Game;
use crate::scripts::load;

#[test]
fn the_style_settles_all_but_the_ends_of_lines() {
    let messy = r#"

  // The top.
fn   pick<T>( a:int,b :{string:[ int ]} )->T?
{ let x=-a+ - 3*( a-1 )   // one
let longer=[1,2 ,3].map(| it |it*2) // two


      if x>1 and
 x<5
 { print( "a  {x+1}" , 0 .. 3 )
   }
   else
   { return none }
 let s:Stack<Stack<int>> =make( /* none */ )
 let size =
 if x>1 {
 /* big */ 2
 } else {
 /*
  * small
  */
 3 }
 let sets=({ "a":1 },{ 1,2 },{ x },Point{x:1},- -x)
 list
 .map(|x| {
 x })
 // The sum.
 .sum()
 match x {1|2=>-1
 _=>{

 }
 }
 let text = """
    kept   as it is
  """

}"#;
    let neat = r#"// The top.
fn pick<T>(a: int, b: {string: [int]}) -> T? {
    let x = -a + -3 * (a - 1)               // one
    let longer = [1, 2, 3].map(|it| it * 2) // two

    if x > 1 and
        x < 5 {
        print("a  {x+1}", 0..3)
    } else { return none }
    let s: Stack<Stack<int>> = make(/* none */)
    let size =
        if x > 1 {
            /* big */ 2
        } else {
            /*
             * small
             */
            3
        }
    let sets = ({"a": 1}, {1, 2}, {x}, Point { x: 1 }, - -x)
    list
        .map(|x| {
            x
        })
        // The sum.
        .sum()
    match x {
        1 | 2 => -1
        _ => {}
    }
    let text = """
    kept   as it is
  """
}
"#;
    assert_eq!(format(messy).unwrap(), neat);
    assert_eq!([format(""), format("fn main() { print(1 + ) }")], [Some(String::new()), None]);
}

/// A text with some of its spaces made wider, and some of its lines broken, joined or given a comment.
fn disturbed(text: &str, rng: &mut Rng) -> String {
    let disturb = |letter: char| match (letter, rng.below(60)) {
        (' ', 0) => "\n".into(),
        (' ', 1) => " /* a */ ".into(),
        (' ' | '\n', 2) => " // b\n\n\n".into(),
        (' ' | '\n', 3..10) => format!("{letter}\t  "),
        _ => letter.to_string(),
    };
    text.chars().map(disturb).collect()
}

#[test]
fn formatting_twice_is_formatting_once_and_keeps_the_comments_and_the_bytecode() {
    let (game, mut rng, mut compiled) = (Game::new(), Rng::new(3), 0);
    let comments = |text: &str| [text.matches("//").count(), text.matches("/*").count()];
    let code = |text: &str| {
        game.compile(text).ok().map(|it| Vec::from_iter(it.functions.into_iter().flat_map(|it| it.code).map(|it| it.0)))
    };
    for script in ["runs", "library"].into_iter().flat_map(load) {
        for _ in 0..6 {
            let text = disturbed(&script.source, &mut rng);
            let Some(once) = format(&text) else { continue };
            assert!(
                !once.lines().any(|it| it.starts_with('\t')) || once.contains("\"\"\""),
                "it was left as it is:\n{once}"
            );
            assert_eq!((format(&once).as_ref(), comments(&once)), (Some(&once), comments(&text)), "{text}");
            assert_eq!(code(&once), code(&text), "{text}");
            compiled += usize::from(code(&once).is_some());
        }
    }
    assert!(compiled > 200, "only {compiled} scripts compiled");
}
