"""Edge lists whose vertices have names."""

import gzip
import json
import random
import subprocess

import pytest

from graph_files import check_errors, check_forests, solve_forest, write_file

ABC = [("a", "b", 4), ("b", "c", 6)]
UNIT_ABC = [("a", "b", 1), ("b", "c", 1)]
LONGEST_NAME = "n" * 2**16
# More than any chunk or sample.
NUMERIC_ROWS = "".join(f"{u} {u + 1} 7\n" for u in range(1, 120_000))

IDS = {
    "codes.csv": ("007,7,1\n7,2E1,2\n", [("007", "7", 1), ("2E1", "7", 2)]),
    "case.txt": ("a A 1\nA Z 2\n", [("A", "Z", 2), ("A", "a", 1)]),
    "bytes.txt": ("10 9 1\n9 é 2\n", [("10", "9", 1), ("9", "é", 2)]),
    "signs.txt": ("-1 1 1\n1 +1 2\n", [("+1", "1", 2), ("-1", "1", 1)]),
    "overflow.txt": (f"1 {2**64} 1\n", [("1", str(2**64), 1)]),
    "mixed_spelling.txt": ("1 2 4\n1.0 2 6\n", [("1", "2", 4), ("1.0", "2", 6)]),
    "float_column.txt": ("1 2.0 4\n2 3.0 6\n", [(1, 2, 4), (2, 3, 6)]),
    "namibia.csv": ("NA,1,4\nZA,NA,6\n", [("1", "NA", 4), ("NA", "ZA", 6)], "NA or \\N in line 1"),
    "quoted_namibia.csv": ('"NA","ZA",4\n', [("NA", "ZA", 4)]),
    "longest.tsv": (f"a\t{LONGEST_NAME}\t1\n", [("a", LONGEST_NAME, 1)]),
    "quoted.csv": (
        '"a, b","c ""d""",1\n" a, b ","e\nf",2\n"a, b", e ,3\n',
        [(" a, b ", "e\nf", 2), ("a, b", 'c "d"', 1), ("a, b", "e", 3)],
    ),
    "apostrophes.csv": ("'=a,''-b,1\n'tis,'=a,2\n", [("'-b", "=a", 1), ("'tis", "=a", 2)]),
    "apostrophes.tsv": ("'=a\t=a\t1\n", [("'=a", "=a", 1)]),
    "hashtags.csv": ('"#a",#b,1\n# a remark\n', [("#a", "#b", 1)]),
}

SEPARATORS = {
    "spaces.tsv": ("Bus 1\tBus 2\t5\n", [("Bus 1", "Bus 2", 5)]),
    "spaces.csv": ("G 1,G 2\nG 2,G 3\n", [("G 1", "G 2", 1), ("G 2", "G 3", 1)]),
    "taxa.tsv": ("k;a\tk;b\t4\nk;b\tk;c\t6\n", [("k;a", "k;b", 4), ("k;b", "k;c", 6)]),
    "fasta.csv": ("gi|1|a,gi|2|b,4\n", [("gi|1|a", "gi|2|b", 4)]),
    "commas.txt": ("a,x b,y 4\n", [("a,x", "b,y", 4)]),
    "german.csv": ("von;nach;km\na;b;4,5\n", [("a", "b", 4.5)]),
    "aligned.txt": ("a    b\t\t4\r\n  b  c 6 \r\n", ABC),
}

HEADERS = {
    "known.csv": ("Target,Source\nb,a\nc,b\n", UNIT_ABC),
    "above_numbers.csv": ("a,b,c\na,b,4\nb,c,6\n", ABC),
    "above_ids.csv": ("user,item\na,1\nb,1\n", [("1", "a", 1), ("1", "b", 1)]),
    "year_weights.csv": ("a,b,2020\nc,d,2021\n", [("a", "b", 2020), ("c", "d", 2021)]),
    "letters.csv": ("u,v\na,b\nb,c\n", UNIT_ABC),
    "header_words.csv": ("from,to\na,to\n", [("a", "to", 1)]),
    "repeated.csv": ("a,b\nb,c\n", UNIT_ABC),
    "repeated_above_ids.csv": ("a,b\n1,b\n", [("1", "b", 1), ("a", "b", 1)]),
    "u_and_v.txt": ("u v 4\nv w 6\n", [("u", "v", 4), ("v", "w", 6)]),
    "later_u_and_v.txt": ("a u\nu v\nv b\n", [("a", "u", 1), ("b", "v", 1), ("u", "v", 1)]),
    "title.tsv": ("Roads of 2020\nleft\tright\tkm\na\tb\t4\nb\tc\t6\n", ABC),
    "comment.tsv": ("#node2\tnode1\tscore\nb\ta\t4\nc\tb\t6\n", ABC),
    "pandas.csv": (",p,q\n0,a,b\n1,b,c\n", UNIT_ABC),
    "r_table.txt": ('"V1" "V2"\n"1" "a" "b"\n"2" "b" "c"\n', UNIT_ABC),
    "pgrouting.csv": ("source,target,cost,reverse_cost\na,b,-1,4\nb,c,6,7\nc,d,-1,-1\n", ABC),
    "osmnx.csv": ('u,v,key,osmid,length,geometry\na,b,0,"[1, 2]",4,x\nb,c,0,3,6,x\n', ABC),
}

NETWORKX = {
    "named.edgelist": ("a b {'weight': 4}\nb c {'color': 'x, }', 'weight': 6}\n", ABC),
    "numbers.edgelist": ("1 2 {'weight': np.float64(0.5)}\n", [(1, 2, 0.5)]),
    "empty.edgelist": ("# a remark\na b {}\nb c {'label': \"it's 'weight': 1\"}\n", UNIT_ABC),
    "comma.edgelist": ("a,b,{'length': 4, 'p': (1, 2)}\nb,c,{'length': 6}\n", ABC),
}

COLUMN_NAMES = ":1: this row may be an edge, or the names of the columns"
INVALID = {
    "unknown_header.csv": ("actor,partner\na,b\nb,c\n", COLUMN_NAMES, "--header", "--no-header"),
    "year_header.csv": ("g1,g2,2020\na,b,4\nb,c,6\n", COLUMN_NAMES),
    "letter_header.txt": ("u v\nv w\nw u\n", COLUMN_NAMES, "--header", "--no-header"),
    "concatenated.csv": ("from,to\n" + "a,b\n" * 200 + "from,to\n", ":202: the row repeats"),
    "concatenated_r.csv": ('"","to","from"\n"1","a","b"\n' * 2, ":3: the row repeats the header"),
    "second_bom.csv": ("\ufeffa,b,4\n" * 2, ":2: vertex '", "starts with a byte order mark"),
    "r_missing.csv": ('"a","b",4\n"b",NA,6\n', ":2: vertex NA has no quotes", "--names"),
    "interactions.txt": ("a pp b\nb pp c\n", ":1: the third column has names", "--columns"),
    "entrez.sif": ("1 pp 2\n", ": the endpoints in a SIF file are the columns 1,3", "--columns"),
    "project.paj": ("*Partition p\n*Vertices 2\n1\n2\n", ": this is a Pajek project file"),
    "distances.meg": ("#mega\n!Title t;\n", ": this is a MEGA file"),
    "stray_comma.csv": ("a,b,7\na,c,9,\nb,c,4\n", ":2: the row has 4 fields"),
    "multiline.csv": ('"a\nb",c\nc,d\n', COLUMN_NAMES),
    "stacked.csv": ("level_0,level_1,0\na,b,4\n", COLUMN_NAMES),
    "title.txt": ("Roads of 2020\n1 2 4\n2 3 6\n", COLUMN_NAMES),
    "pandas.csv": ("0,1,2\na,b,4\n", ":1: this row may be an edge, or pandas'"),
    "counts.txt": ("3 2\na b\nb c\n", ":1: this row may be an edge, or the counts"),
    "no_weight.csv": ("a,b,NA\nb,c,6\n", ":1: weight 'NA' is not a number"),
    "unit.csv": ("a,b,4 km\nb,c,6\n", ":1: weight '4 km' is not a number"),
    "points.txt": ("0.5 1.5\n2.5 3\n", ":1: the ids are not integers", "--points", "--names"),
    "empty.csv": ("a,b,4\nb,,6\n", ":2: vertex '' is empty"),
    "lookup.csv": ("a,b,4\nb,#N/A,6\n", ":2: vertex '#N/A' is a spreadsheet error"),
    "hashtag.csv": ("a,b,4\n#b,c,6\n", ":2: this may be a comment or an edge"),
    "first_hashtag.csv": ("#b,c,6\na,b,4\n", ":1: this may be a comment or an edge"),
    "too_long.tsv": (
        "a\tb\t1\n" * 8 + f"c\t{LONGEST_NAME}n\t1\n",
        ":9: vertex 'nnn",
        "limit of 64 KiB",
    ),
    "latin1.csv": ("a,b,4\nZürich,b,6\n".encode("latin-1"), ":2: vertex 'Z?rich' is not valid UTF"),
    "nul.csv": ("a,b,4\nb,c\0d,6\n", ":2: vertex 'c' contains a NUL byte"),
    "lost.edgelist": ("a b {'weight': 4}\nb c {}\n", ":2: the row has no attribute 'weight'"),
    "late.edgelist": ("a b {}\n" * 200 + "b c {'weight': 6}\n", ":201: the row has the attribute"),
    "flow.edgelist": ("a b {'capacity': 4}\n", ":1: no attribute is named as a", "--weight NAME"),
    "after_name.txt": (NUMERIC_ROWS + "a 1 1\na 2 x\n", ":120001: weight 'x' is not a number"),
}


@pytest.mark.parametrize(
    "cases", [IDS, SEPARATORS, HEADERS, NETWORKX], ids=["id", "separator", "header", "networkx"]
)
def test_valid_lists(mstool, cases):
    check_forests(mstool, cases)


def test_errors_give_the_line_and_the_cause(mstool):
    check_errors(mstool, INVALID)


@pytest.mark.any_device
@pytest.mark.parametrize(
    ("options", "content", "expected"),
    [
        ("--names", "9 10 4\n", [("10", "9", 4)]),
        ("--names", "0.5 NA\n", [("0.5", "NA", 1)]),
        ("--header", "actor,partner\na,b\nb,c\n", UNIT_ABC),
        ("--no-header", "a,b\nc,d\n", [("a", "b", 1), ("c", "d", 1)]),
        ("--columns p,q", "q,kind,p\na,x,b\nb,x,c\n", UNIT_ABC),
        ("--columns 3,2,1", "4 b a\n6 c b\n", ABC),
        ("--weight flow", "a b {'flow': 4, 'weight': 1}\nb c {'flow': 6}\n", ABC),
        ("--unweighted", "a b {'weight': 4}\nb c {}\n", UNIT_ABC),
    ],
)
def test_options(mstool, options, content, expected):
    assert solve_forest(mstool, *options.split(), "-", input=content) == expected


@pytest.mark.any_device
def test_bipartite_numbering_rejects_names(mstool):
    message = mstool.run_failing("--bipartite", "-", input="1 a 4\n")
    assert ":1: vertex 'a' is a name, and bipartite numbering" in message


def write_forest(mstool, *arguments, **options):
    mstool.run_on_device("--quiet", "-o", "forest.tsv", *arguments, **options)
    with open("forest.tsv") as file:
        return [tuple(line.split()) for line in file][1:]


@pytest.mark.parametrize("suffix", ["", ".0"])
def test_the_first_name_may_end_a_stream(mstool, suffix):
    rng = random.Random(1)
    ids = [f"{rng.randrange(10**digits)}{suffix}" for digits in (4, 12) for _ in range(400)]
    rows = [f"{rng.choice(ids)} {rng.choice(ids)} {rng.randrange(3)}\n" for _ in range(150_000)]
    text = "".join(rows) + f"ash {ids[0]} 1.5\n"
    expected = write_forest(mstool, "--names", "-", input=text)
    assert len(expected) == len(set(ids))
    assert write_forest(mstool, "--threads", 3, "-", input=text) == expected
    assert write_forest(mstool, write_file("a.gz", gzip.compress(text.encode(), 1))) == expected
    with open(write_file("a.txt", text)) as file:
        assert write_forest(mstool, "-", stdin=file) == expected


@pytest.mark.any_device
@pytest.mark.parametrize(
    ("options", "first_row", "cause"),
    [("", "1e+05 2 7\n", "the spelling"), ("--memory 4M", "", "they exceeded the memory")],
)
def test_a_stream_that_cannot_be_converted_names_the_option(mstool, options, first_row, cause):
    text = first_row + "".join(f"{i % 999 + 5} {i % 998} 7\n" for i in range(400_000)) + "ash 1 1\n"
    message = mstool.run_failing(*options.split(), "-", input=text)
    assert "vertex 'ash' is a name" in message and cause in message and "--names" in message
    expected = write_forest(mstool, "--names", *options.split(), "-", input=text)
    assert write_forest(mstool, *options.split(), write_file("a.txt", text)) == expected


@pytest.mark.any_device
def test_names_count_against_the_memory_limit(mstool):
    path = write_file("a.txt", "".join(f"{'x' * 200}{i} y 1\n" for i in range(20_000)))
    message = mstool.run_failing("--memory", "4M", path)
    assert "named vertices requires about" in message and "--memory" in message


@pytest.mark.igraph
def test_verify_translates_names(mstool):
    graph = write_file("graph.csv", '"a, b",7,4\n7,8,6\n8,"a, b",9\n8,9,1\n')
    assert mstool.solve("--verify", graph)["verified"] is True
    assert mstool.solve("--verify", "-", input=NUMERIC_ROWS + "a 1 2.5\n")["verified"] is True
    mstool.run("verify", graph, "-", input='u\tv\n8\t9\n8\t7\n7\t"a, b"\n')
    forests = {
        "7 8\n8 9\n": ("edge ('7', 'a, b') is missing", "7", "a, b"),
        "7 8\n8 oak\n": ("edge ('8', 'oak') is not in the graph", "8", "oak"),
        '8,9\n8,7\n8,"a, b"\n': ("9 can be replaced by edge ('7', 'a, b') of", "8", "a, b"),
    }
    for forest, (reason, u, v) in forests.items():
        process = mstool.run("verify", "--json", graph, "-", input=forest, status=3)
        failure = json.loads(process.stdout)["verification_failure"]
        assert reason in failure["reason"] and reason in process.stderr
        assert (failure["edge"]["u"], failure["edge"]["v"]) == (u, v)


@pytest.mark.igraph
@pytest.mark.any_device
def test_verify_rejects_names_for_a_numeric_graph(mstool, small_graph):
    process = mstool.run("verify", small_graph, "-", input="1 2\n2 oak\n", status=1)
    assert "vertex 'oak' is a name, but the graph's vertices are numbers" in process.stderr


@pytest.mark.any_device
def test_partitions_reject_names_with_a_remedy(mstool, mpirun):
    path = write_file("a.txt", "1 2 3\n" * 500 + "a 1 2\n")
    command = [mpirun, "-n", "2", f"{mstool.binary}-mpi", path]
    process = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert process.returncode == 1
    assert process.stderr.startswith("a.txt:501: vertex 'a' is a name, and names cannot be")
    assert "use one process" in process.stderr
