// Draws a scene of scenes.py with Mesa llvmpipe. raster.rs is its twin, and documents the arguments.
#include "context.h"

static const char *VERTEX_SHADER =
    "#version 330 core\n"
    "layout(location = 0) in vec3 position; layout(location = 1) in vec3 normal; layout(location = 2) in vec2 uv;\n"
    "uniform mat4 clip_from_world; uniform vec3 towards; out vec2 coordinates; out vec3 tint;\n"
    "void main() {\n"
    "  vec4 clip = clip_from_world * vec4(position, 1);\n"
    "  gl_Position = vec4(clip.x, -clip.y, clip.w - 2 * clip.z, clip.w);\n"  // top row first, near is -1
    "  coordinates = uv; tint = vec3(0.3 + 0.7 * max(dot(normal, towards), 0));\n"
    "}\n";
static const char *FRAGMENT_SHADER =
    "#version 330 core\n"
    "in vec2 coordinates; in vec3 tint; uniform sampler2D picture; out vec4 colour;\n"
    "void main() { colour = texture(picture, coordinates) * vec4(tint, 1); }\n";

static void upload(FILE *scene, uint32_t vertices, uint32_t triangles, uint32_t side) {
    GLuint array, buffers[4], texture;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(4, buffers);
    for (int i = 0; i < 3; i++) {
        int floats = i < 2 ? 3 : 2;
        glBindBuffer(GL_ARRAY_BUFFER, buffers[i]);
        glBufferData(GL_ARRAY_BUFFER, vertices * floats * 4, take(scene, vertices * floats * 4), GL_STATIC_DRAW);
        glVertexAttribPointer(i, floats, GL_FLOAT, GL_FALSE, 0, NULL);
        glEnableVertexAttribArray(i);
    }
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[3]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, triangles * 12, take(scene, triangles * 12), GL_STATIC_DRAW);
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, take(scene, side * side * 4));
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
}

int main(int count, char **arguments) {
    require(count == 6, "usage: llvmpipe SCENE SIZE SAMPLES SECONDS PICTURES");
    FILE *scene = fopen(arguments[1], "rb"), *pictures = fopen(arguments[5], "wb");
    require(scene && pictures, "cannot open the files");
    int size = atoi(arguments[2]), samples = atoi(arguments[3]);
    uint32_t *header = take(scene, 20), triangles = header[1], views = header[3], blended = header[4];

    open_context();
    GLuint program = make_program(VERTEX_SHADER, FRAGMENT_SHADER), drawn = make_framebuffer(size, samples);
    GLuint resolved = samples > 1 ? make_framebuffer(size, 1) : drawn;
    upload(scene, header[0], triangles, header[2]);
    glViewport(0, 0, size, size);
    glEnable(GL_CULL_FACE);
    glFrontFace(GL_CW);  // the picture is drawn upside down
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    if (blended) {
        glEnable(GL_BLEND);
        glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    }

    void *pixels = malloc((size_t)size * size * 4);
    for (uint32_t view = 0; view < views; view++) {
        glUniformMatrix4fv(glGetUniformLocation(program, "clip_from_world"), 1, GL_FALSE, take(scene, 64));
        glUniform3fv(glGetUniformLocation(program, "towards"), 1, take(scene, 12));
        Runs runs = runs_for(atof(arguments[4]));
        while (start_run(&runs)) {
            glBindFramebuffer(GL_FRAMEBUFFER, drawn);
            glDepthMask(GL_TRUE);
            glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
            glDepthMask(!blended);
            glDrawElements(GL_TRIANGLES, triangles * 3, GL_UNSIGNED_INT, NULL);
            read_back(drawn, resolved, size, pixels);
            end_run(&runs);
        }
        print_best(&runs);
        fwrite(pixels, 4, (size_t)size * size, pictures);
    }
    return fclose(pictures);
}
