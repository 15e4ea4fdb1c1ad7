"""What a course hands on: the students' kit, a course folder, and Gradescope's autograder."""
