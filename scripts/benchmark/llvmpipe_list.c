// Draws a real draw list with Mesa llvmpipe. list.rs is its twin, and documents the arguments and the file.
#include "context.h"

typedef struct {
    int32_t first, count, texture, filter, repeats[2], cull, depth, least_alpha, most_alpha, source, destination, doubled;
} Draw;

static const char *VERTEX_SHADER =
    "#version 330 core\n"
    "layout(location = 0) in vec3 position; layout(location = 1) in vec2 uv; layout(location = 2) in vec4 colour;\n"
    "uniform mat4 clip_from_world; uniform float gain; out vec2 coordinates; out vec4 tint;\n"
    "void main() {\n"
    "  gl_Position = clip_from_world * vec4(position, 1) * vec4(1, -1, 1, 1);\n"  // top row first
    "  coordinates = uv; tint = colour * vec4(vec3(gain), 1);\n"
    "}\n";

// A program for each of textured or not, and alpha-tested or not, so that no draw pays for what it lacks.
static GLuint make_variant(int variant) {
    char source[512];
    snprintf(source, sizeof source,
        "#version 330 core\n"
        "in vec2 coordinates; in vec4 tint; uniform sampler2D picture; uniform vec2 kept; out vec4 colour;\n"
        "void main() { colour = tint%s; %s }\n",
        variant & 1 ? " * texture(picture, coordinates)" : "",
        variant & 2 ? "if (colour.a < kept.x || colour.a > kept.y) discard;" : "");
    return make_program(VERTEX_SHADER, source);
}

static GLuint read_texture(FILE *file) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    uint32_t levels = *(uint32_t *)take(file, 4);
    for (uint32_t level = 0; level < levels; level++) {
        uint32_t *size = take(file, 8);
        glTexImage2D(GL_TEXTURE_2D, level, GL_RGBA8, size[0], size[1], 0, GL_RGBA, GL_UNSIGNED_BYTE, take(file, size[0] * size[1] * 4));
    }
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, levels - 1);
    return texture;
}

static GLuint make_sampler(const Draw *draw) {
    const GLint smaller[] = {GL_NEAREST, GL_LINEAR, GL_LINEAR_MIPMAP_NEAREST, GL_LINEAR_MIPMAP_LINEAR};
    GLuint sampler;
    glGenSamplers(1, &sampler);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, smaller[draw->filter]);
    glSamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, draw->filter ? GL_LINEAR : GL_NEAREST);
    glSamplerParameteri(sampler, GL_TEXTURE_WRAP_S, draw->repeats[0] ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    glSamplerParameteri(sampler, GL_TEXTURE_WRAP_T, draw->repeats[1] ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    return sampler;
}

static void upload(FILE *file, uint32_t vertices, uint32_t indices) {
    GLuint array, buffers[2];
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(2, buffers);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
    glBufferData(GL_ARRAY_BUFFER, vertices * 24, take(file, vertices * 24), GL_STATIC_DRAW);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 24, (void *)0);
    glVertexAttribPointer(1, 2, GL_FLOAT, GL_FALSE, 24, (void *)12);
    glVertexAttribPointer(2, 4, GL_UNSIGNED_BYTE, GL_TRUE, 24, (void *)20);
    for (int i = 0; i < 3; i++) glEnableVertexAttribArray(i);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, indices * 4, take(file, indices * 4), GL_STATIC_DRAW);
}

static void turn(GLenum feature, int on) { (on ? glEnable : glDisable)(feature); }

static void set_state(const Draw *draw) {
    const GLenum factors[] = {GL_ZERO, GL_ONE, GL_SRC_COLOR, GL_ONE_MINUS_SRC_COLOR, GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA,
        GL_DST_COLOR, GL_ONE_MINUS_DST_COLOR, GL_DST_ALPHA, GL_ONE_MINUS_DST_ALPHA, GL_SRC_ALPHA_SATURATE};
    turn(GL_CULL_FACE, draw->cull);
    glCullFace(draw->cull == 1 ? GL_BACK : GL_FRONT);
    turn(GL_DEPTH_TEST, draw->depth < 2);
    glDepthMask(draw->depth == 0);
    turn(GL_BLEND, draw->source != 1 || draw->destination != 0);
    glBlendFunc(factors[draw->source], factors[draw->destination]);
}

int main(int count, char **arguments) {
    require(count == 6, "usage: llvmpipe_list LIST SIZE SAMPLES SECONDS PICTURE");
    FILE *file = fopen(arguments[1], "rb"), *picture = fopen(arguments[5], "wb");
    require(file && picture, "cannot open the files");
    int size = atoi(arguments[2]), samples = atoi(arguments[3]);
    uint32_t *header = take(file, 16), draw_count = header[0];
    float *clip_from_world = take(file, 64);
    Draw *draws = take(file, draw_count * sizeof(Draw));

    open_context();
    GLuint drawn = make_framebuffer(size, samples), resolved = samples > 1 ? make_framebuffer(size, 1) : drawn;
    GLuint programs[4], *samplers = malloc(4 * draw_count), *textures = malloc(4 * header[3] + 4);
    GLint gains[4], kept[4];
    for (int i = 0; i < 4; i++) {
        programs[i] = make_variant(i);
        glUniformMatrix4fv(glGetUniformLocation(programs[i], "clip_from_world"), 1, GL_FALSE, clip_from_world);
        gains[i] = glGetUniformLocation(programs[i], "gain");
        kept[i] = glGetUniformLocation(programs[i], "kept");
    }
    upload(file, header[1], header[2]);
    for (uint32_t i = 0; i < header[3]; i++) textures[i] = read_texture(file);
    for (uint32_t i = 0; i < draw_count; i++) samplers[i] = make_sampler(&draws[i]);
    glViewport(0, 0, size, size);
    glFrontFace(GL_CW);  // the picture is drawn upside down
    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    glClearDepth(0);
    glDepthFunc(GL_GEQUAL);

    void *pixels = malloc((size_t)size * size * 4);
    Runs runs = runs_for(atof(arguments[4]));
    while (start_run(&runs)) {
        glBindFramebuffer(GL_FRAMEBUFFER, drawn);
        glDepthMask(GL_TRUE);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        for (uint32_t i = 0; i < draw_count; i++) {
            const Draw *draw = &draws[i];
            int variant = (draw->texture >= 0) | (draw->least_alpha > 0 || draw->most_alpha < 255) << 1;
            glUseProgram(programs[variant]);
            glUniform1f(gains[variant], 1 + draw->doubled);
            glUniform2f(kept[variant], (draw->least_alpha - 0.5) / 255, (draw->most_alpha + 0.5) / 255);
            if (draw->texture >= 0) {
                glBindTexture(GL_TEXTURE_2D, textures[draw->texture]);
                glBindSampler(0, samplers[i]);
            }
            set_state(draw);
            glDrawElements(GL_TRIANGLES, draw->count, GL_UNSIGNED_INT, (void *)(4 * (size_t)draw->first));
        }
        read_back(drawn, resolved, size, pixels);
        end_run(&runs);
    }
    print_best(&runs);
    fwrite(pixels, 4, (size_t)size * size, picture);
    return fclose(picture);
}
